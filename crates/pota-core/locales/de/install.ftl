# Model-translated from English.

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
advice-register = Pota hat `{ $program }` nicht gefunden. Für { $host } bitte ausführen:
advice-trust = `{ $program }` starten und potas Hooks auf Nachfrage oder mit /hooks freigeben. Bis dahin werden sie übersprungen.
advice-grant = Ein Agent in einer Sandbox kann erst ein Ziel starten, wenn er potas Zustand schreiben darf. `pota install --yes` erlaubt das.
advice-spared = Diese Dateien von Pota Harness 1.0 wurden bearbeitet und bleiben deshalb liegen. Was nicht mehr gebraucht wird, bitte löschen:
advice-keep-home = POTA_HOME überall gesetzt lassen, wo ein Agent startet.
advice-path = Um pota selbst aufzurufen, { $folder } in den PATH aufnehmen.
advice-client = { $host } installieren oder mit `pota upgrade --hosts LIST` weglassen.
advice-session = `{ $program }` starten, eine Eingabe senden und `pota doctor` erneut ausführen.
advice-session-and-trust = `{ $program }` starten, potas Hooks freigeben, eine Eingabe senden und `pota doctor` erneut ausführen.
advice-restart = Offene Agenten-Sitzungen neu starten.
advice-no-gate = Nach seiner Arbeit selbst `pota status --check` ausführen.
error-not-installed = pota ist unter `{ $path }` nicht installiert
hint-conflict = nichts wurde geändert. Die eigene Fassung beiseitelegen oder --force angeben, das sie sichert
hint-unparsable = nichts wurde geändert. Die Datei berichtigen oder diesen Host mit --hosts weglassen
