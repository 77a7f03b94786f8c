from explorer.pages.app import create_app

create_app().servable()
