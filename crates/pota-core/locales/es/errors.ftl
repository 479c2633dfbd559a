# Model-translated from English.

error-no-goal = este árbol de trabajo no tiene ningún objetivo abierto
hint-no-goal = inicia uno con `pota goal start --goal TEXT "first task" "second task"`
error-goal-exists = este árbol de trabajo ya tiene un objetivo, { $title } ({ $status })
hint-goal-exists = `pota status` lo muestra. Termínalo, cambia sus tareas con `pota goal replan` o, si el usuario acepta, ejecuta `pota goal cancel --reason TEXT`
error-read-only = el estado de pota en `{ $path }` es de solo lectura aquí
hint-read-only = no se ejecutó ni cambió nada. Permite escribir en `{ $path }`. En un sandbox, pide al usuario que ejecute `pota install --yes` en su terminal y reinicie esta sesión
error-tasks-open = estas tareas no están completadas: { $tasks }
hint-status = `pota status` muestra el siguiente comando
hint-run = ejecuta `{ $command }`
error-check-failed = falló con el código de salida { $code } tras { $took }
hint-fix = corrige la causa y ejecuta `{ $command }`
