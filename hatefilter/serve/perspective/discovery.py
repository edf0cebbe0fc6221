"""The document from which Google's clients build themselves."""

from hatefilter.serve.exchange import Json
from hatefilter.serve.perspective.calls import METHODS, path_of

_NAME, _VERSION = "commentanalyzer", "v1alpha1"
# Google's standard parameters, which clients refuse unless listed. Only `key` has an effect.
_PARAMETERS: dict[str, Json] = {
    "$.xgafv": {"enum": ["1", "2"]},
    "access_token": {},
    "alt": {"enum": ["json"], "default": "json"},
    "callback": {},
    "fields": {},
    "key": {},
    "oauth_token": {},
    "prettyPrint": {"type": "boolean"},
    "quotaUser": {},
    "uploadType": {},
    "upload_protocol": {},
}


def discovery_document(root_url: str) -> Json:
    """It has no `auth`, on which a client without a key would look for Google credentials."""
    methods = {
        method: {
            "id": f"{_NAME}.comments.{method}",
            "path": path_of(method).lstrip("/"),
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": "Message"},
            "response": {"$ref": "Message"},
        }
        for method in METHODS
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"{_NAME}:{_VERSION}",
        "name": _NAME,
        "version": _VERSION,
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {
            name: {"type": "string", "location": "query", **more}
            for name, more in _PARAMETERS.items()
        },
        "schemas": {"Message": {"id": "Message", "type": "object"}},
        "resources": {"comments": {"methods": methods}},
    }
