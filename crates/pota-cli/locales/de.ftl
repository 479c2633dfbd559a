# Model-translated from en.ftl.

## pota status

no-goal = Kein Ziel. `pota goal start --help` zeigt, wie man eines startet.
last-cancelled = Kein Ziel. Das letzte, „{ $title }“, wurde abgebrochen
progress = { $done } von { $total } { $total ->
    [one] Aufgabe
   *[other] Aufgaben
    } erledigt
verdict-verified = alle Prüfungen sind mit dem jetzigen Code bestanden
verdict-waived = mit dem jetzigen Code abgeschlossen, mit { $count } { $count ->
    [one] Ausnahme
   *[other] Ausnahmen
    }
verdict-stale = es war abgeschlossen, aber der Code hat sich seither geändert
final-checks = Abschluss
changed-since = Seither geändert: { $paths }
waivers = Ausnahmen
because = Grund: { $reason }
next = Als Nächstes: { $command }
task-pending = offen
task-active = aktiv
task-blocked = blockiert
task-completed = erledigt
task-after = nach { $tasks }
task-writes = schreibt in { $paths }
task-agent = Agent { $agent }
blocker = Hindernis
check-passed = bestanden
check-stale = veraltet
check-failed = fehlgeschlagen
check-not-run = nicht gelaufen
check-changed = geändert: { $paths }
no-command = noch kein Befehl
exit-code = Exit-Code { $code }
tree-changed = Dateien haben sich währenddessen geändert

## pota install, uninstall and doctor

installed = Pota { $version } ist für { $hosts } installiert.
already-installed = Pota { $version } ist für { $hosts } bereits installiert.
replaced = Pota { $version } hat { $old } für { $hosts } ersetzt.
uninstalled = Pota ist deinstalliert. Ziele, potas Einstellungen und Repositorys sind unverändert.
would-change = Ohne --dry-run würde Folgendes geändert:
still-to-do = Noch zu tun:
ask-hosts = Für welche Agenten soll pota installiert werden? Leertaste wählt, Enter bestätigt
grant-why = Pota speichert Ziele in { $folder }; in einer Sandbox ist das schreibgeschützt.
ask-grant = Schreibzugriff für { $hosts } erlauben?
advice-run = `{ $command }` ausführen.
advice-upgrade = `pota upgrade` mit dem neuesten pota ausführen.
advice-force = `pota install --force` ausführen; was ersetzt wird, wird gesichert.
advice-register = Pota hat `claude` nicht gefunden. Für Claude Code bitte ausführen:
advice-trust = `codex` starten und potas Hooks auf Nachfrage oder mit /hooks freigeben. Bis dahin werden sie übersprungen.
advice-grant = Ein Agent in einer Sandbox kann erst ein Ziel starten, wenn er potas Zustand schreiben darf. `pota install --yes` erlaubt das.
advice-spared = Diese Dateien von Pota Harness 1.0 wurden bearbeitet und bleiben deshalb liegen. Was nicht mehr gebraucht wird, bitte löschen:
advice-keep-home = POTA_HOME überall gesetzt lassen, wo ein Agent startet.
advice-path = Um pota selbst aufzurufen, { $folder } in den PATH aufnehmen.
advice-client = { $host } installieren oder mit `pota upgrade --hosts LIST` weglassen.
advice-session = `{ $program }` starten, eine Eingabe senden und `pota doctor` erneut ausführen.
advice-codex-session = `codex` starten, potas Hooks freigeben, eine Eingabe senden und `pota doctor` erneut ausführen.
advice-restart = Offene Agenten-Sitzungen neu starten.
advice-no-gate = Nach seiner Arbeit selbst `pota status --check` ausführen.

## pota toolcheck and init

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
policy-written = pota.toml ist geschrieben. Jeden Befehl einmal ausführen, dann committen.
policy-not-written = Nichts geschrieben. `pota init --yes` schreibt die Datei.

## Errors and hints

error-no-goal = dieser Worktree hat kein offenes Ziel
hint-no-goal = eines starten mit `pota goal start --goal TEXT --tasks JSON -- <final check>`
error-goal-exists = dieser Worktree hat schon ein Ziel, { $title } ({ $status })
hint-goal-exists = `pota status` zeigt es. Abschließen, die Aufgaben mit `pota goal replan` ändern oder, wenn der Nutzer zustimmt, `pota goal cancel --reason TEXT` ausführen
error-read-only = potas Zustand in `{ $path }` ist hier schreibgeschützt
hint-read-only = nichts wurde ausgeführt oder geändert. `{ $path }` beschreibbar machen. In einer Sandbox den Nutzer bitten, `pota install --yes` im eigenen Terminal auszuführen und diese Sitzung neu zu starten
error-tasks-open = diese Aufgaben sind nicht erledigt: { $tasks }
hint-status = `pota status` zeigt den nächsten Befehl
hint-run = `{ $command }` ausführen
error-check-failed = ist nach { $took } mit Exit-Code { $code } fehlgeschlagen
hint-fix = die Ursache beheben, dann `{ $command }` ausführen
error-not-installed = pota ist unter `{ $path }` nicht installiert
hint-conflict = nichts wurde geändert. Die eigene Fassung beiseitelegen oder --force angeben, das sie sichert
hint-unparsable = nichts wurde geändert. Die Datei berichtigen oder diesen Host mit --hosts weglassen
