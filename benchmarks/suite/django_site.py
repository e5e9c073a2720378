"""An application that is a Django project in its folder's site/, with a seed.py that signs a user in."""

import re
from pathlib import Path

from benchmarks.suite.application import Application, signed_in


class DjangoSite(Application):
    request_line = re.compile(r'"(?P<method>[A-Z]+) (?P<path>\S+) HTTP/[\d.]+" (?P<status>\d+)')

    def seed(self, data: Path) -> None:
        self.run(data, self.program("python"), "-m", "seed")
        self._session = (data / "session.txt").read_text()

    def command(self, data: Path, port: int) -> list[str | Path]:
        return [self.program("python"), "-m", "django", "runserver", "--noreload", "--insecure", str(port)]

    def variables(self, data: Path) -> dict[str, str]:
        return {
            "DJANGO_SETTINGS_MODULE": "settings",
            "PYTHONPATH": str(self.folder / "site"),
            "SITE_DATA": str(data),
        }

    def login(self, url: str) -> dict:
        return signed_in({"sessionid": self._session})
