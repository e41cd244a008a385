// lodash reads the clock as it loads.
Date.now = () => 0;
