<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="3" failures="6" skipped="2" tests="19" time="0.100" timestamp="2026-12-26T19:16:49.993108+00:00">
<testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure"></error></testcase>
<testcase classname="tests.test_cart" name="test_adds" time="0.000" />
<testcase classname="tests.test_cart" name="test_total" time="0.001"><failure message="assert 1 == 2"></failure></testcase>
<testcase classname="tests.test_cart" name="test_label[a - b]" time="0.001"><failure message="AssertionError: assert 'a - b' == 'c.d::e'&#10;  &#10;  - c.d::e&#10;  + a - b"></failure></testcase>
<testcase classname="tests.test_cart" name="test_label[c.d::e]" time="0.000" />
<testcase classname="tests.test_cart.TestTax" name="test_rate" time="0.000"><failure message="ValueError: bad - rate"></failure></testcase>
<testcase classname="tests.test_cart.TestTax" name="test_free" time="0.000" />
<testcase classname="tests.test_cart" name="test_saves" time="0.000"><error message="failed on teardown with &quot;OSError: down&quot;"></error></testcase>
<testcase classname="tests.test_cart" name="test_twice" time="0.000"><failure message="assert 0"></failure></testcase>
<testcase classname="tests.test_cart" name="test_twice" time="0.000"><error message="failed on teardown with &quot;OSError: down&quot;"></error></testcase>
<testcase classname="tests.test_cart" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip"></skipped></testcase>
<testcase classname="tests.test_cart" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase>
<testcase classname="tests.test_cart" name="test_flaky" time="0.000" />
<testcase classname="tests.test_cart" name="test_flaky" time="0.000" />
<testcase classname="tests.test_ok" name="test_a" time="0.000" />
<testcase classname="tests.test_sub.Sizes" name="test_ok" time="0.001" />
<testcase classname="tests.test_sub.Sizes" name="test_sizes" time="0.004"><failure message="AssertionError: 2 != 1"></failure><failure message="AssertionError: 3 != 1"></failure></testcase></testsuite></testsuites>
