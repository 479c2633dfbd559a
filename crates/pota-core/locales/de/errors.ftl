# Model-translated from English.

error-no-goal = dieser Worktree hat kein offenes Ziel
hint-no-goal = eines starten mit `pota goal start --goal TEXT "first task" "second task"`
error-goal-exists = dieser Worktree hat schon ein Ziel, { $title } ({ $status })
hint-goal-exists = `pota status` zeigt es. Abschließen, die Aufgaben mit `pota goal replan` ändern oder, wenn der Nutzer zustimmt, `pota goal cancel --reason TEXT` ausführen
error-read-only = potas Zustand in `{ $path }` ist hier schreibgeschützt
hint-read-only = nichts wurde ausgeführt oder geändert. `{ $path }` beschreibbar machen. In einer Sandbox den Nutzer bitten, `pota install --yes` im eigenen Terminal auszuführen und diese Sitzung neu zu starten
error-tasks-open = diese Aufgaben sind nicht erledigt: { $tasks }
hint-status = `pota status` zeigt den nächsten Befehl
hint-run = `{ $command }` ausführen
error-check-failed = ist nach { $took } mit Exit-Code { $code } fehlgeschlagen
hint-fix = die Ursache beheben, dann `{ $command }` ausführen
