# Model-translated from English.

stacks = Erkannte Stacks: { $stacks }
tool-installed = installiert als { $path }
tool-discovered = { $path } gehört zum Repository und wurde deshalb nicht ausgeführt
tool-timeout = es hat nicht rechtzeitig geantwortet
tool-broken = es liegt im PATH, läuft aber nicht
tool-equivalent = dieses Projekt nutzt dafür { $name }
tool-refused = nicht installiert: { $code }
tool-get = zu bekommen mit: `{ $command }`
init-created = Angelegt: { $paths }.
init-exists = Die Verzeichnisse für Notizen und Pläne gibt es schon.
policy-exists = pota.toml gibt es schon; die Datei bleibt, wie sie ist.
policy-none = Pota hat nicht gefunden, wie dieses Projekt geprüft wird, und schlägt keine pota.toml vor.
policy-proposed = Vorschlag für pota.toml. Keiner dieser Befehle wurde ausgeführt:
policy-ask = Schreiben?
policy-written = pota.toml ist geschrieben. Agenten müssen diese Prüfungen nun bestehen. `pota check` ausführen, Prüfungen entfernen, die hier nicht bestehen, und die Datei committen.
policy-not-written = Nichts geschrieben. `pota init --yes` schreibt die Datei.
