"""A very small linter, so that the example needs nothing installed. It prints JSON, as ruff does."""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def findings(tree: ast.Module) -> Iterator[tuple[int, str]]:
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for name in node.names:
                if (name.asname or name.name).split(".")[0] not in used:
                    yield node.lineno, f"`{name.name}` is imported but not used"
        elif isinstance(node, ast.ExceptHandler) and node.type is None:
            yield node.lineno, "a bare `except` hides every error"


def main(target: Path) -> int:
    rows = []
    for path in sorted(target.rglob("*.py")) if target.is_dir() else [target]:
        source = path.read_text()
        for line, message in findings(ast.parse(source, path)):
            if "# noqa" not in source.splitlines()[line - 1]:
                rows.append({"filename": str(path), "line": line, "message": message})
    print(json.dumps(rows, indent=1))
    return 1 if rows else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
