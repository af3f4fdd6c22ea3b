export const CARD_EXTENSION = "hadal-card";
export const AGREEMENT_EXTENSION = "hadal-agreement";
