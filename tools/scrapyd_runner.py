"""Scrapyd's `runner`, changed so that the deployed egg is what runs.

Scrapyd puts the egg last on the path, behind any installed copy of the project and behind a
`settings` folder where it works. This file must therefore import nothing of the project.
"""

import os
import sys

from scrapyd.runner import project_environment


def main() -> None:
    # Scrapyd sends a job's standard error to its own log. A refusal belongs in the job's.
    for argument in sys.argv:
        if argument.startswith("LOG_FILE="):
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
            os.dup2(os.open(argument.removeprefix("LOG_FILE="), flags, 0o600), sys.stderr.fileno())
    before = set(sys.path)
    with project_environment(os.environ["SCRAPY_PROJECT"]):
        sys.path.sort(key=lambda entry: entry in before)
        from scrapy.cmdline import execute

        execute()


if __name__ == "__main__":
    main()
