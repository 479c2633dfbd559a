# Model-translated from English.

error-no-goal = esta árvore de trabalho não tem objetivo aberto
hint-no-goal = inicie um com `pota goal start --goal TEXT "first task" "second task"`
error-goal-exists = esta árvore de trabalho já tem um objetivo, { $title } ({ $status })
hint-goal-exists = `pota status` o mostra. Conclua-o, mude as tarefas com `pota goal replan` ou, se o usuário concordar, execute `pota goal cancel --reason TEXT`
error-read-only = o estado do pota em `{ $path }` é somente leitura aqui
hint-read-only = nada foi executado nem alterado. Torne `{ $path }` gravável. Em um sandbox, peça ao usuário que execute `pota install --yes` no próprio terminal e reinicie esta sessão
error-tasks-open = estas tarefas não foram concluídas: { $tasks }
hint-status = `pota status` mostra o próximo comando
hint-run = execute `{ $command }`
error-check-failed = falhou com o código de saída { $code } após { $took }
hint-fix = corrija a causa e execute `{ $command }`
