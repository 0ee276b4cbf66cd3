import type { ButtonHTMLAttributes, JSX } from "react";

export const Key = ({ name }: { name: string }): JSX.Element => (
  <kbd>{/^[A-Z]$/.test(name) ? `⇧ ${name}` : name.length === 1 ? name.toUpperCase() : name}</kbd>
);

/** A click leaves the focus where it was, so that Enter goes on meaning "accept". */
export function Button({
  shortcut,
  children,
  ...rest
}: ButtonHTMLAttributes<HTMLButtonElement> & { shortcut?: string }): JSX.Element {
  return (
    <button type="button" onMouseDown={(event) => event.preventDefault()} aria-keyshortcuts={shortcut} {...rest}>
      {children}
      {shortcut && <Key name={shortcut} />}
    </button>
  );
}
