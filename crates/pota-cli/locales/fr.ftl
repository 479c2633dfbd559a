# Model-translated from en.ftl.

## pota status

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

## pota install, uninstall and doctor

installed = Pota { $version } est installé pour { $hosts }.
already-installed = Pota { $version } est déjà installé pour { $hosts }.
replaced = Pota { $version } a remplacé { $old } pour { $hosts }.
uninstalled = Pota est désinstallé. Vos objectifs, les réglages de pota et vos dépôts sont inchangés.
would-change = Sans --dry-run, ces modifications seraient faites :
still-to-do = Reste à faire :
ask-hosts = Installer pota pour quels agents ? Espace coche, Entrée valide
grant-why = Pota conserve les objectifs dans { $folder }, en lecture seule dans un bac à sable.
ask-grant = Autoriser { $hosts } à y écrire ?
advice-run = Lancez `{ $command }`.
advice-upgrade = Lancez `pota upgrade` avec le pota le plus récent.
advice-force = Lancez `pota install --force`, qui sauvegarde ce qu'il remplace.
advice-register = Pota n'a pas trouvé `claude`. Si vous utilisez Claude Code, lancez :
advice-trust = Démarrez `codex` et approuvez les hooks de pota quand il le demande, ou avec /hooks. D'ici là, il les ignore.
advice-grant = Un agent en bac à sable ne peut lancer d'objectif sans pouvoir écrire l'état de pota. `pota install --yes` l'y autorise.
advice-spared = Vous avez modifié ces fichiers de Pota Harness 1.0 ; ils sont donc conservés. Supprimez ceux dont vous ne voulez plus :
advice-keep-home = Gardez POTA_HOME définie partout où vous lancez un agent.
advice-path = Pour lancer pota vous-même, ajoutez { $folder } à votre PATH.
advice-client = Installez { $host }, ou retirez-le avec `pota upgrade --hosts LIST`.
advice-session = Démarrez `{ $program }`, envoyez un message, puis relancez `pota doctor`.
advice-codex-session = Démarrez `codex`, approuvez les hooks de pota, envoyez un message, puis relancez `pota doctor`.
advice-restart = Redémarrez les sessions d'agent ouvertes.
advice-no-gate = Après son travail, lancez vous-même `pota status --check`.

## pota toolcheck and init

stacks = Technologies détectées : { $stacks }
tool-installed = installé sous { $path }
tool-discovered = { $path } appartient au dépôt, il n'a donc pas été lancé
tool-timeout = il n'a pas répondu à temps
tool-broken = il est dans le PATH, mais ne fonctionne pas
tool-equivalent = ce projet utilise { $name } pour cela
tool-refused = non installé : { $code }
tool-get = pour l'obtenir : `{ $command }`
init-created = Créé : { $paths }.
init-exists = Les index de la mémoire et des plans existent déjà.
policy-exists = pota.toml existe déjà et n'a pas été modifié.
policy-none = Pota n'a pas trouvé comment ce projet est vérifié ; il ne propose donc pas de pota.toml.
policy-proposed = Proposition de pota.toml. Aucune de ces commandes n'a été lancée :
policy-ask = L'écrire ?
policy-written = pota.toml a été écrit. Lancez chaque commande une fois, puis faites un commit.
policy-not-written = Il n'a pas été écrit. `pota init --yes` l'écrit.

## Errors and hints

error-no-goal = cet arbre de travail n'a aucun objectif ouvert
hint-no-goal = lancez-en un avec `pota goal start --goal TEXT --tasks JSON -- <final check>`
error-goal-exists = cet arbre de travail a déjà un objectif, { $title } ({ $status })
hint-goal-exists = `pota status` l'affiche. Terminez-le, changez ses tâches avec `pota goal replan` ou, si l'utilisateur est d'accord, lancez `pota goal cancel --reason TEXT`
error-read-only = l'état de pota dans `{ $path }` est ici en lecture seule
hint-read-only = rien n'a été lancé ni modifié. Rendez `{ $path }` accessible en écriture. Dans un bac à sable, demandez à l'utilisateur de lancer `pota install --yes` dans son terminal et de redémarrer cette session
error-tasks-open = ces tâches ne sont pas terminées : { $tasks }
hint-status = `pota status` affiche la commande suivante
hint-run = lancez `{ $command }`
error-check-failed = a échoué avec le code de sortie { $code } après { $took }
hint-fix = corrigez la cause, puis lancez `{ $command }`
error-not-installed = pota n'est pas installé dans `{ $path }`
hint-conflict = rien n'a été modifié. Déplacez votre version, ou ajoutez --force, qui en garde une sauvegarde
hint-unparsable = rien n'a été modifié. Corrigez le fichier, ou retirez cet hôte avec --hosts
