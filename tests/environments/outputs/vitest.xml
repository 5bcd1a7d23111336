<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="10" failures="4" errors="0" time="0.419061866">
    <testsuite name="broken.test.mjs" timestamp="2026-12-26T19:17:01.623Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="broken.test.mjs" name="broken.test.mjs" time="0">
            <failure message="Cannot find module &apos;./missing.mjs&apos; imported from /work/broken.test.mjs" type="Error"></failure>
        </testcase>
    </testsuite>
    <testsuite name="cart.test.mjs" timestamp="2026-12-26T19:17:01.628Z" tests="8" failures="3" errors="0" skipped="1" time="0.415995727">
        <testcase classname="cart.test.mjs" name="cart &gt; adds" time="0.002683432">
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; total" time="0.00542397">
            <failure message="wrong" type="Error"></failure>
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; tax &gt; total" time="0.001114931">
            <failure message="wrong" type="Error"></failure>
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; tax &gt; free" time="0.00042144">
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; skipped" time="0">
            <skipped/>
        </testcase>
        <testcase classname="cart.test.mjs" name="top" time="0.000553238">
            <failure message="wrong" type="Error"></failure>
        </testcase>
        <testcase classname="cart.test.mjs" name="slow" time="0.401308547">
        </testcase>
        <testcase classname="cart.test.mjs" name="flaky" time="0.001161237">
        </testcase>
    </testsuite>
    <testsuite name="fine.test.mjs" timestamp="2026-12-26T19:17:01.634Z" tests="1" failures="0" errors="0" skipped="0" time="0.003066139">
        <testcase classname="fine.test.mjs" name="fine" time="0.001609759">
        </testcase>
    </testsuite>
</testsuites>
