# SPDX-License-Identifier: GPL-2.0
"""How much of the CPU time of Debian's xz, zstd and sqlite3 the timer can name: PERF DIR."""
import csv
import subprocess
import sys
from pathlib import Path

from real_code import library

QUERY = """create table t as
with recursive n(i) as (select 1 union all select i + 1 from n limit 400000)
select i, hex(randomblob(8)) as k from n; create index by_k on t(k);
select count(*) from t a join t b on a.k = b.k;"""


def main(perf, directory):
    data = Path(directory) / "named.data"
    data.parent.mkdir(parents=True, exist_ok=True)
    for command in (["xz", "-c", library()], ["zstd", "-19", "-c", library()],
                    ["sqlite3", ":memory:", QUERY]):
        subprocess.run([perf, "c2c", "record", "--timer", "-o", data, "--", *command], check=True,
                       capture_output=True)
        dump = subprocess.run([perf, "mem", "report", "-D", "-i", data, "-F", "tid,data_name",
                               "--format", "csv"], check=True, capture_output=True, text=True)
        names = [row["data_name"] for row in csv.DictReader(dump.stdout.splitlines())]
        print(f"{command[0]:8}{100 * sum(map(bool, names)) / len(names):5.1f}% of {len(names)}"
              " samples have a data name")


if __name__ == "__main__":
    main(*sys.argv[1:])
