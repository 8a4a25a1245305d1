"""wordtally hadoop"""

import sys
from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import say
from wordtally.errors import UsageError
from wordtally.hadoop.job import JOBS, run_job
from wordtally.options import HADOOP_OPTIONS


def configure(parser: Parser) -> None:
    parser.usage = "wordtally hadoop JOB [-D name=value]... INPUT OUTPUT [options]"
    parser.add_argument("job", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("input", metavar="INPUT", help="files, folders and globs, with commas")
    parser.add_argument("folder", metavar="OUTPUT", help="a folder that does not exist yet")
    parser.add_argument(
        "-D", dest="settings", action="append", metavar="name=value", help="a Hadoop setting"
    )
    parser.add_options(HADOOP_OPTIONS)
    parser.epilog = """examples:
  wordtally hadoop wordcount input output
  wordtally hadoop docwordcount -D mapreduce.job.reduces=4 'books/*.txt' output"""


def execute(arguments: dict[str, Any]) -> None:
    settings: dict[str, str] = {}
    for setting in arguments.pop("settings") or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"-D needs name=value, not {setting!r}")
        settings.pop(name.strip(), None)  # the last of a setting's names wins
        settings[name.strip()] = value
    names = [arguments.pop(name) for name in ("job", "input", "folder")]
    report, groups = run_job(names[0], names[1], names[2], settings, arguments)
    for message in report.left_out:
        say(f"wordtally: {message}")
    if not arguments["quiet"]:
        lines = [f"Counters: {sum(map(len, groups.values()))}"]
        for group, counters in groups.items():
            lines += [f"\t{group}", *(f"\t\t{name}={value}" for name, value in counters.items())]
        print("\n".join(lines), file=sys.stderr)
