# Model-translated from English.

error-no-goal = cet arbre de travail n'a aucun objectif ouvert
hint-no-goal = lancez-en un avec `pota goal start --goal TEXT "first task" "second task"`
error-goal-exists = cet arbre de travail a déjà un objectif, { $title } ({ $status })
hint-goal-exists = `pota status` l'affiche. Terminez-le, changez ses tâches avec `pota goal replan` ou, si l'utilisateur est d'accord, lancez `pota goal cancel --reason TEXT`
error-read-only = l'état de pota dans `{ $path }` est ici en lecture seule
hint-read-only = rien n'a été lancé ni modifié. Rendez `{ $path }` accessible en écriture. Dans un bac à sable, demandez à l'utilisateur de lancer `pota install --yes` dans son terminal et de redémarrer cette session
error-tasks-open = ces tâches ne sont pas terminées : { $tasks }
hint-status = `pota status` affiche la commande suivante
hint-run = lancez `{ $command }`
error-check-failed = a échoué avec le code de sortie { $code } après { $took }
hint-fix = corrigez la cause, puis lancez `{ $command }`
