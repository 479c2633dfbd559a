# Model-translated from English.

installed = Pota { $version } está instalado para { $hosts }.
already-installed = Pota { $version } ya está instalado para { $hosts }.
replaced = Pota { $version } ha sustituido a { $old } para { $hosts }.
uninstalled = Pota se ha desinstalado. Tus objetivos, los ajustes de pota y tus repositorios siguen como estaban.
would-change = Sin --dry-run, se harían estos cambios:
still-to-do = Queda por hacer:
ask-hosts = ¿Para qué agentes se instala pota? Espacio marca, Intro acepta
grant-why = Pota guarda los objetivos en { $folder }, que es de solo lectura en un sandbox.
ask-grant = ¿Permitir que { $hosts } escriba ahí?
advice-run = Ejecuta `{ $command }`.
advice-upgrade = Ejecuta `pota upgrade` con el pota más reciente.
advice-force = Ejecuta `pota install --force`, que guarda una copia de lo que sustituye.
advice-register = Pota no encontró `{ $program }`. Si usas { $host }, ejecuta:
advice-trust = Inicia `{ $program }` y aprueba los hooks de pota cuando lo pida, o con /hooks. Hasta entonces los omite.
advice-grant = Un agente en un sandbox no puede iniciar un objetivo si no puede escribir el estado de pota. `pota install --yes` lo permite.
advice-spared = Editaste estos archivos de Pota Harness 1.0, así que se han conservado. Borra los que ya no quieras:
advice-keep-home = Mantén POTA_HOME definida allí donde inicies un agente.
advice-path = Para ejecutar pota directamente, añade { $folder } a tu PATH.
advice-client = Instala { $host }, o exclúyelo con `pota upgrade --hosts LIST`.
advice-session = Inicia `{ $program }`, envía un mensaje y vuelve a ejecutar `pota doctor`.
advice-session-and-trust = Inicia `{ $program }`, aprueba los hooks de pota, envía un mensaje y vuelve a ejecutar `pota doctor`.
advice-restart = Reinicia las sesiones de agente que estén abiertas.
advice-no-gate = Cuando termine, ejecuta tú `pota status --check`.
error-not-installed = pota no está instalado en `{ $path }`
hint-conflict = no se cambió nada. Aparta tu versión, o añade --force, que guarda una copia
hint-unparsable = no se cambió nada. Corrige el archivo, o excluye ese host con --hosts
