"""Runs the tests in the wrappers with Galaxy's own test library, on datasets that are already uploaded.

`galaxy-tool-test` uploads each test's files anew, which takes ten times as long as the tests. Run this with Galaxy's
Python. It reads the server's address and keys, the tools and the datasets as JSON, and writes each test's result.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from galaxy.tool_util.verify.interactor import GalaxyInteractorApi, verify_tool

request = json.load(sys.stdin)


class WithUploads(GalaxyInteractorApi):
    def run_tool(self, *arguments, **options):
        self.uploads = request["datasets"]
        return super().run_tool(*arguments, **options)


def connect():
    return WithUploads(galaxy_url=request["url"], master_api_key=request["admin_key"], api_key=request["key"])


def problem(tool, test):
    try:
        verify_tool(tool, connect(), quiet=True, _tool_test_dicts=[test | {"required_files": []}])
    except Exception as error:
        return f"Test {test['test_index'] + 1}: {error!r} {getattr(error, 'job_stdio', '')}"[:3000]
    return None


with ThreadPoolExecutor(4) as pool:
    runs = {
        tool: [pool.submit(problem, tool, test) for test in connect().get_tool_tests(tool)] for tool in request["tools"]
    }
Path(sys.argv[1]).write_text(json.dumps({tool: [run.result() for run in each] for tool, each in runs.items()}))
