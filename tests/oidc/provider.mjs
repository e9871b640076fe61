// npm's oidc-provider, which signs in whoever the tests name. They steer it with POST /control.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [library, , port] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(library));
const issuer = `http://127.0.0.1:${port}`;
const state = { mode: "up", lifetime: 600, user: "ada", claims: {}, requests: [] };
let provider, answer;

function start({ keys, scopes, clients }) {
  provider = new Provider(issuer, {
    jwks: { keys },
    scopes: ["openid", "offline_access", ...scopes],
    clients,
    cookies: { keys: ["test"] },
    findAccount: (ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (ctx, token) => state.claims[token.accountId ?? token.clientId],
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      deviceFlow: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        // Like many providers, it grants any scope that is asked for.
        getResourceServerInfo: (ctx, audience) => ({
          audience,
          scope: scopes.join(" "),
          accessTokenFormat: "jwt",
          accessTokenTTL: state.lifetime,
        }),
      },
    },
  });
  answer = provider.callback();
}

async function approve(request, response) {
  if (state.refuse) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: state.user, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId: state.user }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

createServer(async (request, response) => {
  if (request.url === "/healthz") return response.end();
  if (request.url === "/control") {
    const changes = await json(request);
    const before = JSON.stringify(state.requests);
    Object.assign(state, changes);
    if (changes.keys) start(state);
    return response.end(before);
  }
  state.requests.push(request.url.split("?")[0]);
  if (state.mode === "down") return response.writeHead(503).end();
  if (state.mode === "hang") return;
  return request.url.startsWith("/interaction/") ? approve(request, response) : answer(request, response);
}).listen(port, "127.0.0.1");
