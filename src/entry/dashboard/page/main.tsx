import { render } from "preact";
import { App } from "./app.tsx";
import { watchConnection } from "./core/connection.ts";
import { listenForKeys } from "./core/keys.ts";
import { followAddress } from "./core/route.ts";
import { applyTheme } from "./core/theme.ts";

applyTheme();
await watchConnection();
followAddress();
listenForKeys();
render(<App />, document.getElementById("app") as HTMLElement);
