# Model-translated from English.

no-goal = Aucun objectif. `pota goal start --help` montre comment en lancer un.
last-cancelled = Aucun objectif. Le dernier, « { $title } », a été annulé
progress = { $done } sur { $total } { $total ->
    [one] tâche terminée
   *[other] tâches terminées
    }
verdict-verified = toutes les vérifications ont réussi sur le code actuel
verdict-waived = terminé sur le code actuel, avec { $count } { $count ->
    [one] dérogation
   *[other] dérogations
    }
verdict-stale = il a été terminé, mais le code a changé depuis
final-checks = final
changed-since = Modifié depuis : { $paths }
no-owner = Aucune session n'est tenue par cet objectif. `pota goal claim` y lie la session qui l'exécute.
waivers = Dérogations
because = motif : { $reason }
next = Ensuite : { $command }
task-pending = en attente
task-active = active
task-blocked = bloquée
task-completed = terminée
task-after = après { $tasks }
task-writes = écrit dans { $paths }
task-agent = agent { $agent }
blocker = obstacle
check-passed = réussie
check-stale = périmée
check-failed = échouée
check-not-run = non lancée
check-changed = modifié : { $paths }
no-command = pas encore de commande
exit-code = code de sortie { $code }
tree-changed = des fichiers ont changé pendant l'exécution
