"""Long-term facts: what a customer asks to be called, their language, and what they ask to be kept in mind."""

from aftercart.nodes.services import Services
from aftercart.state.commands import Remember
from aftercart.state.outcomes import Note
from aftercart.store.profiles import MAX_PREFERENCES, Profile


def remember(command: Remember, customer: str | None, profile: Profile, services: Services) -> tuple[Profile, Note]:
    if customer is None:
        return profile, Note(code="language_set" if command.language else "nothing_kept_for_guests")
    if command.recall:
        return profile, Note(code="recalled", facts=dict(profile))

    def changes(old: Profile) -> dict[str, object]:
        if command.forget:
            return dict(Profile(language=old.language))
        preferences = dict.fromkeys(filter(None, (*old.preferences, command.preference)))
        stated: dict[str, object] = {
            "name": command.name or old.name,
            "preferences": tuple(preferences)[-MAX_PREFERENCES:],
        }
        return stated | ({"language": command.language, "keeps_language": True} if command.language else {})

    code = "forgotten" if command.forget else "remembered" if command.name or command.preference else "language_set"
    return services.profiles.update(customer, changes), Note(code=code, facts=dict(command))
