"""Photographs the top of the demo's HTML report, for the README. `make picture` runs it, and it needs Chromium."""

import base64
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.render.browser import PROGRAM, Browser

WIDTH = 1160  # pixels
MARGIN = 16


def photograph(page: Path, profile: Path) -> bytes:
    with closing(Browser(profile)) as browser:
        browser.open(page, width=WIDTH)
        first_finding_ends = browser.ask("document.querySelector('article').getBoundingClientRect().bottom")
        area = {"x": 0, "y": 0, "width": WIDTH, "height": round(first_finding_ends) + MARGIN, "scale": 1}
        return base64.b64decode(browser.call("Page.captureScreenshot", clip=area, captureBeyondViewport=True)["data"])


def main(picture: Path) -> None:
    if PROGRAM is None:
        sys.exit("The picture needs Chromium. Put `chromium` or `google-chrome` on the PATH.")
    with tempfile.TemporaryDirectory(prefix="sminer-picture-") as scratch:
        page = Path(scratch, "report.html")
        subprocess.run([sys.executable, Path(__file__).with_name("run.py"), "--output", page], check=True)
        picture.write_bytes(photograph(page, Path(scratch, "chromium")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
