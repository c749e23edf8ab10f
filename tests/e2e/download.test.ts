import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const HF_TOKEN = "made-up-token";

/** What it sends is never the model, so a download that gets through ends at the hash. */
function serving(answer = () => new Response("Not the model.")) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      requests.push({ at: Date.now(), token: request.headers.get("authorization") });
      return answer(requests.length);
    },
  });
  return { requests, url: server.url.origin, [Symbol.dispose]: () => server.stop(true) };
}

const status = (code, headers) => new Response("", { status: code, headers });

async function causeIn(box, HF_ENDPOINT, env) {
  const { stdout, stderr } = await box.run(["init", "--json"], { env: { HF_HUB_OFFLINE: "", HF_ENDPOINT, ...env } });
  expect(stdout + stderr).not.toContain(HF_TOKEN);
  return JSON.parse(stdout).text_only;
}

test("the token goes to the hub, and not to where that redirects", async () => {
  await using box = new Sandbox({ model: false });
  using store = serving();
  using hub = serving((count) => status(302, { location: count % 2 ? "/moved" : store.url }));
  expect(await causeIn(box, hub.url, { HF_TOKEN: `${HF_TOKEN}\r\n` })).toContain("SHA-256");
  expect([hub, store].map(({ requests }) => requests.map(({ token }) => token))).toEqual([
    Array(4).fill(`Bearer ${HF_TOKEN}`),
    [null, null],
  ]);
});

test("a token that is refused does not keep back a public model", async () => {
  await using box = new Sandbox({ model: false });
  using hub = serving((count) => (count === 1 ? status(401) : new Response("Not the model.")));
  expect([await causeIn(box, hub.url, { HF_TOKEN }), hub.requests[1].token]).toEqual([
    expect.stringContaining("SHA-256"),
    null,
  ]);
});

test("a short Retry-After is waited for, and a long one holds for the next command too", async () => {
  await using box = new Sandbox({ model: false });
  const later = new Date(Date.now() + 3600_000).toUTCString();
  using hub = serving((count) => status(count === 1 ? 503 : 429, { "retry-after": count === 1 ? "1" : later }));
  expect(await causeIn(box, hub.url)).toMatch(/429, too many requests.*Retry-After/);
  expect(hub.requests[1].at - hub.requests[0].at).toBeGreaterThan(900);
  expect([await causeIn(box, hub.url), hub.requests.length]).toEqual([expect.stringContaining("Retry-After"), 2]);
});

test("a certificate is accepted from an authority that the system trusts, or that is named", async () => {
  await using box = new Sandbox({ model: false });
  const config = box.write("openssl.cnf", "[req]\ndistinguished_name=x\n[x]\n[own]\nsubjectAltName=IP:127.0.0.1\n");
  const making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -days 2 -extensions own -keyout key.pem -out hub.pem";
  expect((await box.run([...making.split(" "), "-config", config], { binary: Bun.which("openssl") })).code).toBe(0);
  const tls = { key: box.read("key.pem"), cert: box.read("hub.pem") };
  using hub = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => new Response("Not the model.") });
  expect(await causeIn(box, hub.url.origin)).toContain("TLS certificate");
  // On macOS the system's are in the keychain, which a test must leave alone.
  for (const name of ["NODE_EXTRA_CA_CERTS", ...(process.platform === "linux" ? ["SSL_CERT_FILE"] : [])])
    expect(await causeIn(box, hub.url.origin, { [name]: box.path("hub.pem") })).toContain("SHA-256");
});

test("a failure names its cause", async () => {
  await using box = new Sandbox({ model: false });
  let code = 200;
  using hub = serving(() => status(code, { location: "/again" }));
  for (const [given, env, cause] of [
    [401, {}, "401, and may want a token in HF_TOKEN"],
    [403, { HF_TOKEN }, "403, and HF_TOKEN does not give access"],
    [404, {}, "404: it has no onnx/model_quantized.onnx"],
    [429, {}, "429, too many requests"],
    [302, {}, "redirects without end"],
    [200, { HF_TOKEN: `${HF_TOKEN}\nb` }, "HF_TOKEN holds a character"],
  ]) {
    code = given;
    expect(await causeIn(box, hub.url, env)).toContain(cause);
  }
  const secure = hub.url.replace("http", "https");
  using proxy = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: { data: (socket) => void socket.end("HTTP/1.1 407 Log in\r\ncontent-length: 0\r\n\r\n") },
  });
  expect(await causeIn(box, secure)).toContain("TLS handshake");
  expect(await causeIn(box, secure, { HTTPS_PROXY: `http://me:${HF_TOKEN}@127.0.0.1:${proxy.port}` })).toContain(
    "the proxy in HTTPS_PROXY wants a login",
  );
  // A label this long is refused before any server is asked.
  expect(await causeIn(box, `http://${"a".repeat(70)}.invalid`)).toContain("DNS has no address");
  expect(await causeIn(box, "mirror")).toContain("HF_ENDPOINT must be an address");
});
