"""The read tools as LangChain tools, for an agent of your own."""

import json
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool

from aftercart.tools.reads import READS
from aftercart.tools.runtime import ToolRuntime
from aftercart.tools.tool import Tool, ToolError


def read_tools(runtime: ToolRuntime, customer: str) -> list[BaseTool]:
    def wrap(tool: Tool[Any, Any]) -> BaseTool:
        def run(**arguments: Any) -> str:
            try:
                result = tool.compact(runtime.call(tool, customer, **arguments))
            except ToolError as error:
                result = {"error": error.code, "message": str(error)}
            return json.dumps(result, ensure_ascii=False, separators=(",", ":"))

        # A JSON schema is shown to the model but not enforced, which leaves the lenient checking to the runtime.
        schema = tool.arguments.model_json_schema()
        return StructuredTool(name=tool.name, description=tool.description, args_schema=schema, func=run)

    return [wrap(tool) for tool in READS]
