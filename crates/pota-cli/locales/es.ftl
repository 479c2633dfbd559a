# Model-translated from en.ftl.

## pota status

no-goal = No hay objetivo. `pota goal start --help` muestra cómo iniciar uno.
last-cancelled = No hay objetivo. El último, «{ $title }», se canceló
progress = { $done } de { $total } { $total ->
    [one] tarea completada
   *[other] tareas completadas
    }
verdict-verified = todas las comprobaciones han pasado con el código actual
verdict-waived = terminado con el código actual, con { $count } { $count ->
    [one] dispensa
   *[other] dispensas
    }
verdict-stale = se terminó, pero el código ha cambiado desde entonces
final-checks = final
changed-since = Cambios desde entonces: { $paths }
waivers = Dispensas
because = motivo: { $reason }
next = Siguiente: { $command }
task-pending = pendiente
task-active = activa
task-blocked = bloqueada
task-completed = completada
task-after = tras { $tasks }
task-writes = escribe en { $paths }
task-agent = agente { $agent }
blocker = bloqueo
check-passed = superada
check-stale = obsoleta
check-failed = fallida
check-not-run = sin ejecutar
check-changed = cambió: { $paths }
no-command = aún sin comando
exit-code = código de salida { $code }
tree-changed = hubo cambios en archivos mientras se ejecutaba

## pota install, uninstall and doctor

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
advice-register = Pota no encontró `claude`. Si usas Claude Code, ejecuta:
advice-trust = Inicia `codex` y aprueba los hooks de pota cuando lo pida, o con /hooks. Hasta entonces los omite.
advice-grant = Un agente en un sandbox no puede iniciar un objetivo si no puede escribir el estado de pota. `pota install --yes` lo permite.
advice-spared = Editaste estos archivos de Pota Harness 1.0, así que se han conservado. Borra los que ya no quieras:
advice-keep-home = Mantén POTA_HOME definida allí donde inicies un agente.
advice-path = Para ejecutar pota directamente, añade { $folder } a tu PATH.
advice-client = Instala { $host }, o exclúyelo con `pota upgrade --hosts LIST`.
advice-session = Inicia `{ $program }`, envía un mensaje y vuelve a ejecutar `pota doctor`.
advice-codex-session = Inicia `codex`, aprueba los hooks de pota, envía un mensaje y vuelve a ejecutar `pota doctor`.
advice-restart = Reinicia las sesiones de agente que estén abiertas.
advice-no-gate = Cuando termine, ejecuta tú `pota status --check`.

## pota toolcheck and init

stacks = Tecnologías detectadas: { $stacks }
tool-installed = instalada como { $path }
tool-discovered = { $path } es del repositorio, así que no se ejecutó
tool-timeout = no respondió a tiempo
tool-broken = está en el PATH, pero no funciona
tool-equivalent = este proyecto usa { $name } para eso
tool-refused = no instalada: { $code }
tool-get = para obtenerla: `{ $command }`
init-created = Se ha creado: { $paths }.
init-exists = Los índices de memoria y de planes ya existen.
policy-exists = pota.toml ya existe y se ha dejado como está.
policy-none = Pota no encontró cómo se comprueba este proyecto, así que no propone un pota.toml.
policy-proposed = Propuesta de pota.toml. No se ejecutó ninguno de estos comandos:
policy-ask = ¿Escribirlo?
policy-written = Se ha escrito pota.toml. Ejecuta cada comando una vez y haz commit.
policy-not-written = No se ha escrito. `pota init --yes` lo escribe.

## Errors and hints

error-no-goal = este árbol de trabajo no tiene ningún objetivo abierto
hint-no-goal = inicia uno con `pota goal start --goal TEXT --tasks JSON -- <final check>`
error-goal-exists = este árbol de trabajo ya tiene un objetivo, { $title } ({ $status })
hint-goal-exists = `pota status` lo muestra. Termínalo, cambia sus tareas con `pota goal replan` o, si el usuario acepta, ejecuta `pota goal cancel --reason TEXT`
error-read-only = el estado de pota en `{ $path }` es de solo lectura aquí
hint-read-only = no se ejecutó ni cambió nada. Permite escribir en `{ $path }`. En un sandbox, pide al usuario que ejecute `pota install --yes` en su terminal y reinicie esta sesión
error-tasks-open = estas tareas no están completadas: { $tasks }
hint-status = `pota status` muestra el siguiente comando
hint-run = ejecuta `{ $command }`
error-check-failed = falló con el código de salida { $code } tras { $took }
hint-fix = corrige la causa y ejecuta `{ $command }`
error-not-installed = pota no está instalado en `{ $path }`
hint-conflict = no se cambió nada. Aparta tu versión, o añade --force, que guarda una copia
hint-unparsable = no se cambió nada. Corrige el archivo, o excluye ese host con --hosts
