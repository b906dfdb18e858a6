"""Runs each line of its input as SQL in the ClickHouse folder that it is given, and prints the time and the rows."""
import json
import sys
import time

from chdb import session

database = session.Session(sys.argv[1])
for line in sys.stdin:
    began = time.perf_counter()
    rows = database.query(line, "JSONCompactEachRow").data()
    ms = (time.perf_counter() - began) * 1000
    print(json.dumps({"ms": ms, "rows": [json.loads(row) for row in rows.splitlines()]}), flush=True)
database.close()
