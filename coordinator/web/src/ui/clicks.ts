/**
 * The second click of a double click lands on whatever the first put there, so it does nothing,
 * except inside a `data-repeats`, whose buttons are meant to be pressed again and again.
 */
export function ignoreSecondClicks(): void {
  const ignore = (event: MouseEvent) => {
    const target = event.target instanceof Element ? event.target : undefined;
    if (
      event.detail < 2 ||
      !target?.closest('button, a, tr') ||
      target.closest('[data-repeats], input')
    )
      return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', ignore, { capture: true });
}
