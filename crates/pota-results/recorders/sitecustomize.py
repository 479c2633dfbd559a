"""Loads pota's recorder once this process imports pytest or unittest.

Python imports this file at start because its folder is on PYTHONPATH. If a command drops that
variable, nothing else refers to the folder, so the command runs as it would without pota.
"""
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


class ImportWatcher(object):
    def __init__(self):
        self.awaited = {"_pytest.config", "unittest"}
        self.recorder = None

    def find_spec(self, name, path=None, target=None):
        if name not in self.awaited:
            return None
        from importlib.machinery import SourceFileLoader
        from importlib.util import find_spec

        # The search comes back to this finder. A module can be searched for without being imported.
        self.awaited.discard(name)
        try:
            spec = find_spec(name)
        finally:
            self.awaited.add(name)
        # Other kinds of loader are shared between modules, so they are left alone.
        if spec is not None and type(spec.loader) is SourceFileLoader:
            loader = spec.loader

            def exec_module(module):
                del loader.exec_module
                loader.exec_module(module)
                self.attach(module)

            loader.exec_module = exec_module
        return spec

    def attach(self, module):
        self.awaited.discard(module.__name__)
        try:
            if self.recorder is None:
                path = os.path.join(FOLDER, "pota_recorder.py")
                self.recorder = {"__name__": "pota_recorder", "FOLDER": FOLDER}
                with open(path, "rb") as source:
                    exec(compile(source.read(), path, "exec"), self.recorder)
            self.recorder["attach"](module)
        except Exception:
            # Without a record, pota reads the output instead.
            pass


def start():
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    if sys.version_info >= (3, 6):
        watcher = ImportWatcher()
        sys.meta_path.insert(0, watcher)
        for name in watcher.awaited & set(sys.modules):
            watcher.attach(sys.modules[name])


start()
# This file hides any other of its name, so that one is imported now. If there is none, Python
# expects the ImportError.
this_module = sys.modules.pop("sitecustomize")
import sitecustomize
