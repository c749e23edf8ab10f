import type { JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../../core/base/failure.ts";
import { connection, overdue } from "./core/connection.ts";
import { useRoute } from "./core/route.ts";
import { useShared } from "./core/shared.ts";
import { PACE, useCall } from "./core/use-call.ts";
import { capitalised } from "./core/words.ts";
import { Locked } from "./locked.tsx";
import { OverviewView } from "./overview/view.tsx";
import { Notice } from "./parts/notice.tsx";
import { KnownMeanings } from "./parts/states.tsx";
import { Toast } from "./parts/toast.tsx";
import { Sidebar } from "./sidebar.tsx";
import { FEATURE_VIEWS } from "./views.ts";

/** A view that cannot be drawn leaves the others within reach. */
function Contained({ children }: { children: JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary();
  return error ? <Notice tone="bad">This view could not be drawn. {messageOf(error)}</Notice> : children;
}

function Overdue(): JSX.Element {
  return (
    <div class="overdue" role="status">
      {useShared(overdue) > 0 && (
        <Notice tone="warn">
          The dashboard's server is not answering, so this may be out of date. If you suspended it with Ctrl-Z, run{" "}
          <code>fg</code> in its terminal.
        </Notice>
      )}
    </div>
  );
}

export function App(): JSX.Element {
  const state = useShared(connection);
  const { view } = useRoute();
  const status = useCall("status", {});
  const meanings = useCall("meanings", {}, PACE.rare);
  const feature = FEATURE_VIEWS.find(({ name }) => name === view);
  const name = feature?.name ?? "overview";
  const project = status.data?.project.name;

  useEffect(() => {
    document.title = [capitalised(name), project, "Rutter"].filter(Boolean).join(" · ");
  }, [name, project]);

  if (state !== "open") return <Locked why={state} />;
  return (
    <div class="shell">
      <Sidebar current={name} status={status.data} />
      <main>
        <Overdue />
        <KnownMeanings.Provider value={meanings.data}>
          <Contained key={name}>{feature ? <feature.View /> : <OverviewView status={status} />}</Contained>
        </KnownMeanings.Provider>
      </main>
      <Toast />
    </div>
  );
}
