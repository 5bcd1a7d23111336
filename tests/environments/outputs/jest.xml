<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="8" failures="3" errors="0" time="1.13">
  <testsuite name="cart" errors="0" failures="3" skipped="1" timestamp="2026-12-26T19:17:03" time="0.74" tests="7">
    <testcase classname="cart adds" name="cart adds" time="0.003">
    </testcase>
    <testcase classname="cart total" name="cart total" time="0.001">
      <failure></failure>
    </testcase>
    <testcase classname="cart tax total" name="cart tax total" time="0.001">
      <failure></failure>
    </testcase>
    <testcase classname="cart tax free" name="cart tax free" time="0.001">
    </testcase>
    <testcase classname="cart skipped" name="cart skipped" time="0">
      <skipped/>
    </testcase>
    <testcase classname=" top" name=" top" time="0.001">
      <failure></failure>
    </testcase>
    <testcase classname=" slow" name=" slow" time="0.401">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-26T19:17:04" time="0.08" tests="1">
    <testcase classname=" fine" name=" fine" time="0.002">
    </testcase>
  </testsuite>
</testsuites>
