"""Print the corpus as JSON lines: python3 extract.py SITE_DIR

SITE_DIR is filled by `pip install --no-deps --target SITE_DIR -r packages.txt`.
"""

import ast
import json
import sys
import textwrap
from pathlib import Path

MIN_LINES, MAX_LINES = 3, 30
SKIPPED = {"bin", "conftest", "test", "testing", "tests"}


def wanted(module):
    """Leave out scripts, tests and all of Django but django.utils."""
    if SKIPPED.intersection(module):
        return False
    return module[0] != "django" or module[1:2] == ("utils",)


def functions(node, scope):
    """Yield (dotted name, node) for functions and methods, but not closures."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield ".".join((*scope, child.name)), child
        elif isinstance(child, ast.ClassDef):
            yield from functions(child, (*scope, child.name))
        else:
            yield from functions(child, scope)


def records(site):
    """Yield the documented functions by path, then line; a repeated name keeps its first."""
    seen = set()
    for path in sorted(site.rglob("*.py"), key=lambda p: p.parts):
        module = path.relative_to(site).with_suffix("").parts
        if not wanted(module):
            continue
        if module[-1] == "__init__":
            module = module[:-1]
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for name, node in functions(ast.parse(source), module):
            body = lines[node.lineno - 1 : node.end_lineno]
            dunder = node.name.startswith("__") and node.name.endswith("__")
            if dunder or name in seen or not ast.get_docstring(node):
                continue
            if MIN_LINES <= len(body) <= MAX_LINES:
                seen.add(name)
                yield {"_id": name, "text": textwrap.dedent("\n".join(body))}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    for record in records(Path(sys.argv[1])):
        print(json.dumps(record))
