import type { ComponentChildren, JSX } from "preact";
import { Command } from "./command.tsx";
import { Icon, type IconName } from "./icon.tsx";

interface Props {
  icon: IconName;
  title: string;
  commands?: string[];
  children: ComponentChildren;
}

export function Empty({ icon, title, commands = [], children }: Props): JSX.Element {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <p>{children}</p>
      {commands.map((text) => (
        <Command key={text} text={text} />
      ))}
    </div>
  );
}
