/** What `reprobox extension` writes into scripts.js. */
declare const scripts: {
  logFormat: number;
  page: string;
  library: string;
  installer: string;
  config: object;
  readingsBinding: string;
  stepsBinding: string;
};
export default scripts;
