"""How this installation runs: `aftercart.toml` in the home, overridden by the environment."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from aftercart.errors import InvalidInput
from aftercart.files import explain, read_toml

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AFTERCART_", env_ignore_empty=True, extra="forbid", frozen=True)

    model: str | None = None
    llm_timeout_seconds: float = Field(default=15, gt=0)
    local_confidence: float = Field(default=0.8, ge=0)
    input_price: float = Field(default=0, ge=0)
    output_price: float = Field(default=0, ge=0)
    encoder: str = DEFAULT_ENCODER
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("aftercart"))
    smtp_host: str | None = None
    smtp_port: int = Field(default=587, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_from: str | None = None
    sms_webhook_url: HttpUrl | None = None

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        **_: Any,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


class Endpoint(BaseSettings):
    """Read from the environment alone, so that a key never lands in the home."""

    model_config = SettingsConfigDict(env_prefix="OPENAI_", env_ignore_empty=True, frozen=True)

    api_key: SecretStr | None = None
    base_url: HttpUrl | None = None


class Secrets(BaseSettings):
    """From the environment alone, like the LLM's key."""

    model_config = SettingsConfigDict(env_prefix="AFTERCART_", env_ignore_empty=True, frozen=True)

    smtp_password: SecretStr | None = None
    sms_webhook_secret: SecretStr | None = None


def load_secrets(settings: Settings) -> Secrets:
    """A sender that is half set up stops the agent from opening, instead of failing in front of a guest."""
    secrets = Secrets()
    needs = {
        "smtp_host is set, so smtp_from is needed too.": settings.smtp_host and not settings.smtp_from,
        "smtp_user is set, so set AFTERCART_SMTP_PASSWORD too.": settings.smtp_user and not secrets.smtp_password,
        "sms_webhook_url is set, so set AFTERCART_SMS_WEBHOOK_SECRET too.": (
            settings.sms_webhook_url and not secrets.sms_webhook_secret
        ),
    }
    if unmet := [message for message, holds in needs.items() if holds]:
        raise InvalidInput(" ".join(unmet))
    return secrets


def load_settings(path: Path) -> Settings:
    given = read_toml(path)
    for name in given.keys() & Secrets.model_fields.keys():
        raise InvalidInput(f"{path} must not hold a secret. Set AFTERCART_{name.upper()} in the environment instead.")
    try:
        return Settings(**given)
    except ValidationError as error:
        raise InvalidInput(explain(error, f"{path} (or an AFTERCART_ variable)")) from error


def load_endpoint() -> Endpoint:
    try:
        endpoint = Endpoint()
    except ValidationError as error:
        raise InvalidInput("OPENAI_BASE_URL must be an address that starts with http:// or https://.") from error
    if endpoint.api_key is None and endpoint.base_url is None:
        raise InvalidInput("A model is set, but no endpoint. Set OPENAI_API_KEY, OPENAI_BASE_URL or both.")
    return endpoint
