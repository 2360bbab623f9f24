// Strokes on a grid of 24 by 24. Fonts differ too much for symbols to be left to them.
const PATHS = {
  first: 'M6 5v14M18 5l-8 7 8 7',
  back: 'M15 5l-8 7 8 7',
  forward: 'M9 5l8 7-8 7',
  last: 'M18 5v14M6 5l8 7-8 7',
  flip: 'M8 20V4M4 8l4-4 4 4M16 4v16M12 16l4 4 4-4',
  remove: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  close: 'M6 6l12 12M18 6L6 18',
  link: 'M10 8h-3a4 4 0 000 8h3M14 8h3a4 4 0 010 8h-3M8 12h8',
  undo: 'M9 4L4 9l5 5M4 9h10a5.5 5.5 0 010 11h-4',
  redo: 'M15 4l5 5-5 5M20 9H10a5.5 5.5 0 000 11h4',
  theme: 'M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 8h5M12 12h7M12 16h5',
  keys: 'M2 6h20v12H2zM6 10h1M11.5 10h1M17 10h1M8 14h8',
  book: 'M12 7c-2-2-5-2-9-2v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2v13',
  answer: 'M5 5v7a3 3 0 003 3h11M15 11l4 4-4 4',
  device: 'M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4',
  pin: 'M8 3h8M10 3v6l-4 5h12l-4-5V3M12 14v7',
  ban: 'M12 3a9 9 0 100 18 9 9 0 000-18zM6 6l12 12',
  weight: 'M6 9h12l2 11H4zM9.5 9a3 3 0 115 0',
  more: 'M4 7h16M4 12h16M4 17h16',
  open: 'M3 19V5h6l2 3h10v11z',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg
      class={`icon ${name}`}
      viewBox="0 0 24 24"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      {label && <title>{label}</title>}
      <path d={PATHS[name]} />
    </svg>
  );
}

/** An `idle` button does nothing but, unlike a disabled one, keeps the keyboard's focus. */
export function IconButton(props: {
  icon: IconName;
  label: string;
  idle?: boolean;
  onClick: () => unknown;
}) {
  const { icon, label, idle, onClick } = props;
  return (
    <button
      type="button"
      class="plain"
      title={label}
      aria-label={label}
      aria-disabled={idle}
      onClick={() => idle || onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}
