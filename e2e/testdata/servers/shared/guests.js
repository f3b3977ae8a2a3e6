export const oneMore = (guests) => guests - 1;
