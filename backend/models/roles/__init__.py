"""What a feature may ask of a model: for each role, its abilities as data, and a client."""

from pydantic import GetPydanticSchema
from pydantic_core import core_schema

# A request stores a model by role and name. Reading it takes today's registry as pydantic's context.
BY_NAME = GetPydanticSchema(
    lambda *_: core_schema.with_info_plain_validator_function(
        lambda stored, info: info.context.model(stored["role"], stored["name"]),
        serialization=core_schema.plain_serializer_function_ser_schema(
            lambda model: {"role": model.role, "name": model.name}
        ),
    )
)
