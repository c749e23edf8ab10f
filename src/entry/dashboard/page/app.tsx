import type { JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../../core/base/failure.ts";
import { connection } from "./core/connection.ts";
import { useRoute } from "./core/route.ts";
import { useShared } from "./core/shared.ts";
import { useCall } from "./core/use-call.ts";
import { capitalised } from "./core/words.ts";
import { Locked } from "./locked.tsx";
import { OverviewView } from "./overview/view.tsx";
import { Notice } from "./parts/notice.tsx";
import { Toast } from "./parts/toast.tsx";
import { Sidebar } from "./sidebar.tsx";
import { FEATURE_VIEWS } from "./views.ts";

/** A view that cannot be drawn leaves the others within reach. */
function Contained({ children }: { children: JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary();
  return error ? <Notice tone="bad">This view could not be drawn. {messageOf(error)}</Notice> : children;
}

export function App(): JSX.Element {
  const state = useShared(connection);
  const { view } = useRoute();
  const status = useCall("status", {});
  const feature = FEATURE_VIEWS.find(({ name }) => name === view);
  const name = feature?.name ?? "overview";
  const project = status.data?.project.name;

  useEffect(() => {
    document.title = [capitalised(name), project, "Rutter"].filter(Boolean).join(" · ");
  }, [name, project]);
  useEffect(() => void scrollTo(0, 0), [name]);

  if (state !== "open") return <Locked why={state} />;
  return (
    <div class="shell">
      <Sidebar current={name} status={status.data} />
      <main>
        <Contained key={name}>{feature ? <feature.View /> : <OverviewView status={status} />}</Contained>
      </main>
      <Toast />
    </div>
  );
}
