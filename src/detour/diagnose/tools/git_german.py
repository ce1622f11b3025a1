"""The lines that git translates into German, written as in `git_phrases`."""

from detour.diagnose.tools.git_phrases import Phrases

FAILURES: Phrases = {
    "stale-index-lock": ("*Konnte '{path}' nicht erstellen: *exist",),
    "stale-config-lock": ("*onnte Konfigurationsdatei '{path}' nicht sperren*exist",),
    "broken-ref": ("*ngültiges Objekt refs/{name}$",),
    "tag-moved": ("! [zurückgewiesen] *-> {name} *(würde bestehende",),
    "detached-head-rescue-branch": (
        "Sie befinden sich im Moment auf keinem Branch",
        "Im Moment auf keinem Branch.$",
    ),
    "push-non-fast-forward": (
        "Aktualisierungen wurden zurückgewiesen, weil die Spitze Ihres aktuellen",
        "Aktualisierungen wurden zurückgewiesen, weil die Spitze eines versendeten",
        "Aktualisierungen wurden zurückgewiesen, weil das Remote-Repository Commits",
    ),
    "push-forbidden-github-cli": ("konnte nicht auf '*returned error: 403",),
    "file-too-large": ("remote: *Paket überschreitet die maximal erlaubte Größe",),
    "merge-conflict": (
        "KONFLIKT (*): Merge-Konflikt in {path}$",
        "KONFLIKT (ändern/löschen): {path} gelöscht in ",
        "KONFLIKT (*): ",
        "Automatischer Merge fehlgeschlagen",
        "Konnte *... (*) nicht anwenden",
        "*weil Sie nicht zusammengeführte Dateien haben",
        "Beende wegen unaufgelöstem Konflikt",
        "Sie müssen zuerst die Konflikte in Ihrem aktuellen Index auflösen",
        "Sie müssen alle Merge-Konflikte editieren",
        "Pfad '{path}' ist nicht zusammengeführt",
        "Beim Anwenden des automatischen Stash traten Konflikte auf",
    ),
    "no-upstream-branch": (
        "Der aktuelle Branch {name} hat keinen Upstream-Branch",
        "Es gibt keine Tracking-Informationen für den aktuellen Branch",
        "Kein Upstream-Branch für Branch '{name}' konfiguriert",
    ),
    "upstream-name-mismatch": ("Der Name des Upstream-Branches stimmt nicht",),
    "divergent-branches": (
        "Es muss angegeben werden, wie mit abweichenden Branches",
        "Vorspulen nicht möglich",
    ),
    "local-changes-overwritten": (
        "Ihre lokalen Änderungen *würden ",
        "* nicht möglich: Sie haben Änderungen, die nicht zum Commit",
        "* nicht möglich: Die Staging-Area enthält nicht committete",
    ),
    "untracked-files-overwritten": (
        "Die folgenden unversionierten Dateien im Arbeitsverzeichnis",
        "Konnte unversionierte Dateien vom Stash nicht wiederherstellen",
    ),
    "ref-name-conflict": (
        "*'{name}' existiert; kann '",
        "remote: *'{name}' existiert; kann '",
        "'git remote prune {name}', um jeden",
    ),
    "dubious-ownership": ("dubiose Besitzverhältnisse im Repository bei '{path}'",),
    "identity-unknown": (
        "Identität des * unbekannt",
        "Konnte die E-Mail-Adresse nicht automatisch erkennen",
    ),
    "auth-failed": (
        "Authentifizierung fehlgeschlagen für '",
        "konnte nicht auf '*returned error: 401",
    ),
    "host-unreachable": (
        "konnte nicht auf '*: Could not resolve ",
        "konnte nicht auf '*: Failed to connect to ",
        "konnte nicht auf '*: Operation too slow",
        "konnte nicht auf '*timed out",
        "konnte nicht auf '*SSL_ERROR_SYSCALL",
        "Konnte nicht nach * verbinden:$",
    ),
    "repository-not-found": ("Repository '*' nicht gefunden", "Repository '*' existiert nicht"),
    "remote-ref-missing": (
        "Konnte Remote-Referenz {name} nicht finden",
        "Remote-Branch {name} nicht im Upstream-Repository",
        "Ihre Konfiguration gibt an, den Merge mit Referenz '{name}'",
        "Konnte '{name}' nicht löschen: Remote-Referenz existiert nicht",
    ),
    "unrelated-histories": ("verweigere den Merge von nicht zusammenhängenden Historien",),
    "hook-rejected": ('Der "pre-rebase hook" hat den Rebase zurückgewiesen',),
    "operation-in-progress": (
        "Es sieht so aus, als ob es das Verzeichnis rebase-",
        "Sie haben * nicht abgeschlossen (",
        "Beende wegen nicht abgeschlossenem Merge",
        '"cherry-pick" wird bereits durchgeführt',
        '"revert" ist bereits im Gange',
        "Der Branch kann nicht während ",
        "Kann keinen Teil-Commit durchführen, während ",
    ),
    "nothing-to-commit": (
        "nichts zu committen",
        "nichts zum Commit vorgemerkt",
        "keine Änderungen zum Commit vorgemerkt",
    ),
    "not-a-repository": ("Kein Git-Repository", "kein Git-Repository"),
    "branch-already-exists": ("Branch '{name}' existiert bereits",),
    "branch-checked-out-elsewhere": (
        "'{name}' ist bereits in '{path}' ausgecheckt",
        "'{name}' wird bereits von Arbeitsverzeichnis in '{path}' verwendet",
        "Kann Branch '{name}' nicht entfernen, ausgecheckt in '{path}'",
        "kann Branch '{name}' nicht löschen, der in Arbeitsverzeichnis '{path}'",
    ),
    "signing-failed": (
        "gpg beim Signieren der Daten fehlgeschlagen",
        "gpg konnte die Daten nicht signieren",
        "entweder user.signingkey oder gpg.ssh.defaultKeyCommand muss",
    ),
}

NOTICES: Phrases = {
    "detached-head-rescue-branch": (
        "HEAD losgelöst bei ",
        "HEAD losgelöst von ",
        "Sie befinden sich im Zustand eines 'losgelösten HEAD'",
    ),
    "auto-gc-retry": (
        "Die Datenbank des * wird für eine optimale Performance",
        'Die letzte Ausführung von "gc run" enthielt',
        "Es gibt zu viele unerreichbare lose Objekte",
        "Aufgabe '*' fehlgeschlagen",
    ),
}
