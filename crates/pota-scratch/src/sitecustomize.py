"""Points Python at pota's scratch tree wherever an installed package leads into the checkout."""

import os
import sys


def _redirect_to_scratch_tree():
    checkout = "@checkout@"
    scratch = "@scratch@"
    imported = "@imported@"

    def is_within(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    def redirected(path):
        if not isinstance(path, str) or not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        if is_within(real, checkout) and not is_within(real, scratch):
            return scratch + real[len(checkout) :]
        return path

    def redirect_all(mapping):
        for name, value in list(mapping.items()):
            if isinstance(value, list):
                mapping[name] = [redirected(path) for path in value]
            else:
                mapping[name] = redirected(value)

    def installed_copies(folder):
        """The files in `folder` that were installed from the checkout as copies."""
        for name in os.listdir(folder):
            origin = os.path.join(folder, name, "direct_url.json")
            if not name.endswith(".dist-info") or not os.path.exists(origin):
                continue
            import json
            from urllib.parse import unquote

            with open(origin, encoding="utf-8") as file:
                source = json.load(file)
            path = unquote(source.get("url", "")).replace("file://", "", 1)
            if redirected(path) != path and not source.get("dir_info", {}).get("editable"):
                with open(os.path.join(folder, name, "RECORD"), encoding="utf-8") as file:
                    for line in file:
                        yield os.path.join(folder, line.split(",")[0])

    sys.path[:] = [redirected(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            redirect_all(getattr(module, "MAPPING", {}))
            redirect_all(getattr(module, "NAMESPACES", {}))
        elif name == "editables.redirector":
            redirect_all(module.RedirectingFinder._redirections)

    # Pota watches the copies in the environments that it has copied. These are the others.
    copies = set()
    for folder in sys.path:
        is_copied = is_within(folder, os.path.dirname(scratch))
        if folder.endswith("-packages") and os.path.isdir(folder) and not is_copied:
            try:
                copies.update(installed_copies(folder))
            except (OSError, ValueError):
                # A damaged record of another package must not keep Python from starting.
                continue

    def note_import(event, arguments):
        if event == "exec" and getattr(arguments[0], "co_filename", None) in copies:
            with open(imported, "wb") as file:
                file.write(os.fsencode(arguments[0].co_filename))

    if copies:
        sys.addaudithook(note_import)


def _run_hidden_module():
    """Runs the `sitecustomize` that Python would have found without this one."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if sys.version_info >= (3, 8):
    _redirect_to_scratch_tree()
    _run_hidden_module()
