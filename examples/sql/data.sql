INSERT INTO customers VALUES (1, 'Corner Bakery', 'Leeds'), (2, 'Harbour Choir', 'Hull'), (3, 'Mill Garage', 'Leeds');
INSERT INTO products VALUES (1, 'lamp', 2450), (2, 'shade', 900), (3, 'bulb', 175);
INSERT INTO orders VALUES
    (1, 1, 1, 2, '2027-01-04'), (2, 1, 3, 10, '2027-01-04'), (3, 2, 1, 1, '2027-01-19'), (4, 2, 3, 4, '2027-02-02');
