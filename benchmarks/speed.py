"""Every timing beside its target: `python -m benchmarks.speed [PART]`, on an idle machine."""

from benchmarks import browser, features, jobs, release, rounds
from benchmarks.common import chosen

PARTS = {
    "rounds": rounds.run,
    "exact": rounds.run_exact,
    "jobs": jobs.run,
    "release": release.run,
    "features": features.run,
    "growth": jobs.run_growth,
    "browser": browser.run,
}

if __name__ == "__main__":
    for part in chosen(PARTS):
        PARTS[part]()
