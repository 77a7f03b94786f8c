"""The app's colours, in light and dark. The hues follow Okabe and Ito's colour-blind-safe set."""

from dataclasses import asdict, dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Palette:
    page: str
    paper: str
    ink: str
    muted: str
    faint: str
    upper: str
    lower: str
    exact: str
    current: str
    chosen: str
    selected: str
    attractive: str
    repulsive: str
    error: str
    regret: str
    run_a: str
    run_b: str
    run_c: str
    run_d: str
    run_e: str
    run_f: str

    @property
    def runs(self) -> tuple[str, ...]:
        """A colour for each of the runs that share a plot."""
        return self.run_a, self.run_b, self.run_c, self.run_d, self.run_e, self.run_f

    def tint(self, colour: str, share: float) -> str:
        """An opaque mix of `share` of `colour` with the paper."""
        return _mix(colour, self.paper, share)

    def css_variables(self) -> dict[str, str]:
        return {f"--{name}": colour for name, colour in asdict(self).items()}


@lru_cache(maxsize=1024)
def _mix(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(share * a + (1 - share) * b) for a, b in pairs).hex()


LIGHT = Palette(
    page="#eef1f5",
    paper="#ffffff",
    ink="#1b2430",
    muted="#5f6b7a",
    faint="#d3d9e1",
    upper="#c85200",
    lower="#0072b2",
    exact="#1b2430",
    current="#93398f",
    chosen="#00875f",
    selected="#f5c400",
    attractive="#5d8fae",
    repulsive="#cf9136",
    error="#b3261e",
    regret="#c2185b",
    run_a="#0072b2",
    run_b="#c85200",
    run_c="#00875f",
    run_d="#a8429c",
    run_e="#8f7400",
    run_f="#4d5866",
)
DARK = Palette(
    page="#10141a",
    paper="#1b212a",
    ink="#e8ecf1",
    muted="#9ba7b6",
    faint="#39434f",
    upper="#ff9350",
    lower="#56b4e9",
    exact="#e8ecf1",
    current="#e29ade",
    chosen="#35cc9c",
    selected="#f0e442",
    attractive="#6396b8",
    repulsive="#c9994d",
    error="#ff8a80",
    regret="#ff8fab",
    run_a="#56b4e9",
    run_b="#ff9350",
    run_c="#35cc9c",
    run_d="#e29ade",
    run_e="#f0e442",
    run_f="#b4bfcc",
)
