# Model-translated from English.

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
no-owner = Keine Sitzung ist an dieses Ziel gebunden. `pota goal claim` bindet die Sitzung, die es ausführt.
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
