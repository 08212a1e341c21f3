// The API page. It shares the key with the inspector, whichever of the two was given it.

import { key, setKey } from "./api.js";

const page = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // Left to itself, it sends the description's address to an online validator.
  tryItOutEnabled: true,
  onComplete: () => key() && page.preauthorizeApiKey("key", key()),
  requestInterceptor(request) {
    if (request.headers.Authorization) setKey(request.headers.Authorization.replace("Bearer ", ""));
    return request;
  },
});
