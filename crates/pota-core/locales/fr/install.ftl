# Model-translated from English.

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
advice-register = Pota n'a pas trouvé `{ $program }`. Si vous utilisez { $host }, lancez :
advice-trust = Démarrez `{ $program }` et approuvez les hooks de pota quand il le demande, ou avec /hooks. D'ici là, il les ignore.
advice-grant = Un agent en bac à sable ne peut lancer d'objectif sans pouvoir écrire l'état de pota. `pota install --yes` l'y autorise.
advice-spared = Vous avez modifié ces fichiers de Pota Harness 1.0 ; ils sont donc conservés. Supprimez ceux dont vous ne voulez plus :
advice-keep-home = Gardez POTA_HOME définie partout où vous lancez un agent.
advice-path = Pour lancer pota vous-même, ajoutez { $folder } à votre PATH.
advice-client = Installez { $host }, ou retirez-le avec `pota upgrade --hosts LIST`.
advice-session = Démarrez `{ $program }`, envoyez un message, puis relancez `pota doctor`.
advice-session-and-trust = Démarrez `{ $program }`, approuvez les hooks de pota, envoyez un message, puis relancez `pota doctor`.
advice-restart = Redémarrez les sessions d'agent ouvertes.
advice-no-gate = Après son travail, lancez vous-même `pota status --check`.
error-not-installed = pota n'est pas installé dans `{ $path }`
hint-conflict = rien n'a été modifié. Déplacez votre version, ou ajoutez --force, qui en garde une sauvegarde
hint-unparsable = rien n'a été modifié. Corrigez le fichier, ou retirez cet hôte avec --hosts
