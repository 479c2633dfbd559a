# Model-translated from English.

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
policy-written = pota.toml a été écrit. Les agents doivent désormais réussir ces vérifications. Lancez `pota check`, retirez celles qui échouent ici, puis validez le fichier.
policy-not-written = Il n'a pas été écrit. `pota init --yes` l'écrit.
