/** What is chosen, after one of its checkboxes has changed. */
export const toggled = <T>(chosen: T[], item: T, isOn: boolean): T[] =>
  isOn ? [...chosen, item] : chosen.filter((other) => other !== item);
