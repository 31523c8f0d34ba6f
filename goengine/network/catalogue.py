"""The networks that have a short name: those that can be downloaded, and those that are on this machine."""

from dataclasses import dataclass
from pathlib import Path

from goengine.errors import GoError
from goengine.files import data_folder
from goengine.network.installed import SUFFIXES, installed_files

BUILTIN = Path(__file__).parents[1] / "data" / "builtin.npz"
BUILTIN_NAME = "builtin"
RELEASED_BUILTINS = (
    "goengine-b6c48-s4510736",
    "goengine-b6c48-s7297632",
    "goengine-b8c64-s17313792",
    "goengine-b8c64-s21974560",
    "goengine-b12c80-s94487954",
)
AUTO = "auto"  # not a network: it leaves the choice to `choose_network`
DEFAULT_DOWNLOAD = "b10c128"
RECOMMENDED = "b10c384"

_RELEASES = "https://github.com/lightvector/KataGo/releases/download"
_G170 = "https://katagoarchive.org/g170/neuralnets"
_KATA1 = "https://media.katagotraining.org/uploaded/networks/models/kata1"
_KATAGO_LICENCE = "KataGo's MIT-style licence"


@dataclass(frozen=True)
class Download:
    """A network as its makers publish it."""

    name: str
    description: str
    licence: str
    folder_url: str
    file_name: str
    size: int  # in bytes
    sha256: str
    size_margin: int = 0  # how far off `size` may be, where only a rounded one is known

    @property
    def path(self) -> Path:
        """Where the network is stored, once it has been downloaded."""
        return data_folder() / f"{self.name}.bin.gz"

    def resembles(self, path: Path) -> bool:
        """Return whether a file seems to be a copy, without reading it. An exact size is enough to tell."""
        is_near = abs(path.stat().st_size - self.size) <= self.size_margin
        return is_near and (not self.size_margin or path.name == self.file_name)


_DOWNLOADS = (
    Download(
        name="b10c128",
        description="small and quick, for fast games and old machines",
        licence="CC0",
        folder_url=_G170,
        file_name="g170e-b10c128-s1141046784-d204142634.bin.gz",
        size=11_138_361,
        sha256="1a8e05a4ea3fca20dab79410cbb566c760767fcdd2fa0b701cfe259a84cc8b04",
    ),
    Download(
        name="b10c384",
        description="recommended, for reviews and play on a laptop",
        licence=_KATAGO_LICENCE,
        folder_url=f"{_RELEASES}/v1.17.1",
        file_name="b10c384h6nbttflrs.bin.gz",
        size=38_245_488,
        sha256="0ba27eced5180b3e3d0b898b280c541112989765e789d1eb6cd0d31b2b2c1229",
    ),
    Download(
        name="b10c512",
        description="stronger and slower, for long searches",
        licence=_KATAGO_LICENCE,
        folder_url=f"{_RELEASES}/v1.17.1",
        file_name="b10c512h8nbt3tflrs-fson-silu-rsnh.bin.gz",
        size=94_281_753,
        sha256="c04db4a503721d948bb720324f3cbdac6088cc9eb243632f020e4b6846f58995",
    ),
    Download(
        name="b11c768",
        description="the strongest and slowest, for many cores",
        licence=_KATAGO_LICENCE,
        folder_url=f"{_RELEASES}/v1.17.1",
        file_name="b11c768h12nbt3tflrs-fson-silu.bin.gz",
        size=211_660_960,
        sha256="1881600caab9e9d85a3dd6a019e9b8e7d2c237b5f984e13ed49a8645be3077c6",
    ),
    Download(
        name="b15c192",
        description="from 2020, between b10c128 and b10c384",
        licence="CC0",
        folder_url=_G170,
        file_name="g170e-b15c192-s1672170752-d466197061.bin.gz",
        size=36_948_927,
        sha256="7a1fe84a36c6ff535dbfad1219a3ce4c040babe889712378a9d18a9276234faa",
    ),
    Download(
        name="b18c384",
        description="from 2024, nearly as strong as b10c384",
        licence=_KATAGO_LICENCE,
        folder_url=_KATA1,
        file_name="kata1-b18c384nbt-s9996604416-d4316597426.bin.gz",
        size=97_898_094,
        sha256="9d7a6afed8ff5b74894727e156f04f0cd36060a24824892008fbb6e0cba51f1d",
    ),
    Download(
        name="b20c256",
        description="from 2020, the strongest here in the public domain",
        licence="CC0",
        folder_url=f"{_RELEASES}/v1.4.5",
        file_name="g170e-b20c256x2-s5303129600-d1228401921.bin.gz",
        size=87_400_000,
        size_margin=1_000_000,
        sha256="7c8a84ed9ee737e9c7e741a08bf242d63db37b648e7f64942f3a8b1b5101e7c2",
    ),
    Download(
        name="9x9",
        description="a specialist, for 9x9 only",
        licence=_KATAGO_LICENCE,
        folder_url=f"{_RELEASES}/v1.13.2-kata9x9",
        file_name="kata9x9-b18c384nbt-20231025.bin.gz",
        size=97_878_277,
        sha256="a1298ce1adc1dad7bd868ca962b2384cc8388ed373a00e6bae1114fa6f9e2d61",
    ),
    Download(
        name="human",
        description="predicts the moves of people of a given rank",
        licence=_KATAGO_LICENCE,
        folder_url=f"{_RELEASES}/v1.15.0",
        file_name="b18c384nbt-humanv0.bin.gz",
        size=99_066_230,
        sha256="637746e44f0efe00ad1245a50aa9bbf0716efe364c43965ead97bd6835d84ab5",
    ),
)
DOWNLOADS = {download.name: download for download in _DOWNLOADS}


def own_networks() -> dict[str, Path]:
    """Return the built-in network, and those in the data folder by the stems of their files."""
    found = {BUILTIN_NAME: BUILTIN}
    for suffix in SUFFIXES:
        for path in sorted(data_folder().glob(f"*{suffix}")):
            if path.is_file():
                found.setdefault(path.name.removesuffix(suffix), path)
    return found


def stored_networks() -> dict[str, Path]:
    """Return all the networks on this machine, by short name. Our own come before those of other programs."""
    found = own_networks()
    for path in [*found.values(), *installed_files()]:
        known = (name for name, download in DOWNLOADS.items() if download.resembles(path))
        found.setdefault(next(known, stem_of(path)), path)
    return found


def known_networks() -> dict[str, Path]:
    """Return the built-in network and those of the catalogue that are here, without any that only share a name."""
    known = {BUILTIN_NAME: BUILTIN}
    for name, path in stored_networks().items():
        if name in DOWNLOADS and (path == DOWNLOADS[name].path or DOWNLOADS[name].resembles(path)):
            known[name] = path
    return known


def stem_of(path: Path) -> str:
    """Return a file's name without an ending such as .bin.gz."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return plain.stem if plain.suffix.lower() in (".npz", ".bin", ".txt") else plain.name


def find_network(name_or_path: str | Path) -> Path:
    """Return the file that a path or a short name stands for. Nothing is downloaded."""
    name = str(name_or_path)
    path = Path(name_or_path)
    if path.is_file():
        return path
    stored = stored_networks()
    if found := stored.get(name) or stored.get(name.lower()):
        return found
    if name.lower() in DOWNLOADS:
        raise GoError(f"the network {name} is not downloaded yet; run: goengine networks get {name}")
    if name and path.is_dir():
        raise GoError(f"{name!r} is a folder, not a network file")
    raise GoError(f"{name!r} is neither a network file nor one of the names {', '.join({**stored, **DOWNLOADS})}")
