"""Prints, as JSON, each test that does not pass. One that is skipped does not."""

import json
import unittest

result = unittest.TestResult()
result.buffer = True
unittest.defaultTestLoader.discover(".").run(result)
unpassed = result.failures + result.errors + result.skipped
print(json.dumps([{"id": test.id(), "report": report} for test, report in unpassed]))
