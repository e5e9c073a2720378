"""Installing the pinned packages and bundling each library's pages, in the user's cache folder."""

import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

HERE = Path(__file__).parent
CACHE = user_cache_path("webwitness") / "widgets"
LIBRARIES = sorted(path.stem for path in (HERE / "libraries").glob("*.jsx"))


def built(library):
    """The address of the library's page. `?slider` after it shows that widget."""
    folder = _installed()
    sources = [HERE / "page.jsx", HERE / "page.html", HERE / "libraries" / f"{library}.jsx"]
    out = folder / "built" / f"{library}-{_digest(sources)}"
    page = out / "index.html"
    if not page.exists():
        (folder / "libraries").mkdir(exist_ok=True)
        for source in sources:
            shutil.copy(source, folder / source.relative_to(HERE))
        _npm(
            folder,
            *("exec", "--no", "--", "esbuild", f"libraries/{library}.jsx", f"--outdir={out}", "--bundle"),
            *("--minify", "--jsx=automatic", "--log-level=warning"),
            *(f"--loader:.{kind}=file" for kind in ("woff2", "woff", "ttf", "eot", "svg")),
        )
        tags = [f'<link rel="stylesheet" href="{sheet.name}">' for sheet in out.glob("*.css")]
        tags.append(f'<script src="{library}.js"></script>')
        page.write_text((HERE / "page.html").read_text("utf-8") + "\n".join(tags), "utf-8")
    return page.as_uri()


def _installed():
    pins = [HERE / "package.json", HERE / "package-lock.json"]
    folder = CACHE / _digest(pins)
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for pin in pins:
            shutil.copy(pin, folder)
        _npm(folder, "ci", "--no-audit", "--no-fund", "--loglevel=error")
        (folder / "built").mkdir()
    return folder


def _digest(paths):
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]


def _npm(folder, *arguments):
    if not (npm := shutil.which("npm")):
        raise SystemExit("npm is needed to build the pages, and is not on the PATH")
    if subprocess.run([npm, *arguments], cwd=folder, check=False).returncode:
        raise SystemExit(f"`npm {arguments[0]}` failed in {folder}")
