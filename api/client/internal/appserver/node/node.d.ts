// As much of Node.js as the type check needs.
declare module 'node:*';
declare const process: any, Buffer: any, __dirname: string;
