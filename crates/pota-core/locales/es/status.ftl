# Model-translated from English.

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
no-owner = Ninguna sesión está ligada a este objetivo. `pota goal claim` liga la sesión que lo ejecuta.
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
